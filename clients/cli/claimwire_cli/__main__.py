"""`python -m claimwire_cli`"""

from claimwire_cli.main import main

if __name__ == "__main__":
    main()
