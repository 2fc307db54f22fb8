"""`python -m whatmoved` is the command."""

from whatmoved.cli import main

if __name__ == "__main__":
    main()
