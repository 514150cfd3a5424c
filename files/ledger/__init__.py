"""Which rows have been learned, published or retracted, so that none is taken twice."""
