from promptdial.cli import main

main()
