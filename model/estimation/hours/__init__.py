"""At which hours of the week a phrase is timely."""
