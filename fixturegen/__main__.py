"""The `fixturegen` program."""

import gc


def run() -> None:
    # Importing and parsing make many objects and few cycles. Looking for those was a tenth of a short run.
    gc.set_threshold(200_000)
    try:
        from fixturegen.cli import main
        from fixturegen.scratch import cleaning_up_on_signals

        with cleaning_up_on_signals():
            main(prog_name="fixturegen")
    finally:
        gc.freeze()


if __name__ == "__main__":
    run()
