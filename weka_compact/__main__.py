from weka_compact.cli.main import main

main()
