"""What a tip says outright about time, which beats what its words suggest.

`lexer` turns a text into symbols, by the lists in `words/`. `grammar` joins them into days, times
and dates. `offers` and `one_offs` then say what those mean. `statement` is the way in.
"""
