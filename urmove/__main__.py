from urmove.cli import main

main()
