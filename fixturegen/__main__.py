from fixturegen.cli import main

main(prog_name="fixturegen")
