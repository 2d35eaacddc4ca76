from svmcheck.cli import main

main()
