"""One function per check, and the suite that every front runs."""
