import pytest

from timely_tips.model.places.venue_kinds import venue_kind


@pytest.mark.parametrize(
    ("category", "kind"),
    [
        ("Art Museum", "museum"),
        ("ART_GALLERY", "museum"),
        ("Bakeries", "cafe"),
        ("Beaches", "beach"),
        ("Coffee & Tea", "cafe"),
        ("Beer Garden", "bar"),
        ("Theme Park", "entertainment"),
        ("Gym / Fitness Center", "sport"),
        ("amenity=place_of_worship", "worship"),
        ("shop=bicycle", "shop"),
        ("Landmarks and Outdoors > Park > National Park", "park"),
        ("Shopping, Museums, Cafes", "cafe"),
        (["point_of_interest", "tourist_attraction", "zoo"], "zoo"),
        ("Zorblatorium", None),
        ("", None),
        (None, None),
    ],
)
def test_a_category_has_a_kind(category, kind):
    assert venue_kind(category) == kind
