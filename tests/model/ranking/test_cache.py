from timely_tips.model.ranking.caching.cache import Cache


def squares(cache, keys):
    """The values, and the keys that had to be computed."""
    computed = []

    def compute(missing):
        computed.extend(missing)
        return [key * key for key in missing]

    return cache.get_all(keys, compute), computed


def test_computes_each_missing_key_once():
    cache = Cache(100, lambda key, value: 1)
    assert squares(cache, [2, 3, 2]) == ([4, 9, 4], [2, 3])
    assert squares(cache, [4, 3]) == ([16, 9], [4])


def test_keeps_what_is_in_use_and_forgets_the_rest():
    cache = Cache(10, lambda key, value: 1)
    squares(cache, [0])
    for key in range(1, 100):
        assert squares(cache, [0, key]) == ([0, key * key], [key])
    assert len(squares(cache, list(range(100)))[1]) >= 90


def test_no_room_is_no_cache():
    cache = Cache(0, lambda key, value: 1)
    assert squares(cache, [2]) == squares(cache, [2]) == ([4], [2])
