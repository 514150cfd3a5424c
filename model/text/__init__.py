"""The one tokeniser, shared by shouts and tips."""
