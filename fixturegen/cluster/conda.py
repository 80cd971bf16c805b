"""Moved to fixturegen.programs.conda."""

from fixturegen.programs.conda import main

main()
