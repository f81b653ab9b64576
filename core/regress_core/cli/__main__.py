from regress_core.cli import main

main()
