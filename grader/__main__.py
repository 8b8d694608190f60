from bayesgrade.cli import main

main(prog_name="bayesgrade")
