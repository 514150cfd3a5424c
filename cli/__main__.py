from timely_tips.cli.main import main

main(prog_name="timely-tips")
