from quoth.cli.app import main

main()
