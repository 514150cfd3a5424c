"""`timely-tips worker`, to which a thousand shouts are a long history."""

from timely_tips.state.models import schedule

schedule._LONG_HISTORY = 1000

if __name__ == "__main__":
    from timely_tips.cli.main import main

    main()
