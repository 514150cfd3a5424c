"""Menus as restaurants write them."""

import pytest

from timely_tips.model.estimation.priors.meals import MEALS
from timely_tips.model.estimation.priors.menu import MenuEntry, parse_menu


def typical_at(entry):
    return {meal for meal, score in zip(MEALS, entry.scores, strict=True) if score > 1}


@pytest.mark.parametrize(
    ("fields", "meals"),
    [
        ({"meals": "Breakfast and Lunch"}, {"breakfast", "lunch"}),
        ({"Meal": "Lunch or Dinner"}, {"lunch", "dinner"}),
        ({"meals": "Desserts"}, {"dessert"}),
        ({"meals": "All Day"}, {"breakfast", "lunch", "dinner", "late_night"}),
        ({"Meal Type": "late-night"}, {"late_night"}),
        ({"Category": "Breakfast Sandwiches"}, {"breakfast"}),
        ({"Category": "Breakfast", "Meal": "Dinner"}, {"dinner"}),
    ],
)
def test_meals_are_read_as_people_write_them(fields, meals):
    assert typical_at(MenuEntry.parse({"Item": "zorp"} | fields)) == meals


@pytest.mark.parametrize(
    ("name", "phrase"),
    [
        ("Steak, Egg & Cheese Bagel", "cheese bagel"),
        ("Ham, Egg, Cheese", "egg cheese"),
        ("Bacon Ranch Salad with Grilled Chicken", "bacon ranch salad"),
        ("Zorp Melt, toasted (Large)", "zorp melt"),
        ("Latte - 12 oz", "latte"),
    ],
)
def test_an_ingredient_is_not_taken_for_the_dish(name, phrase):
    assert MenuEntry.parse({"dish": name, "meal": "lunch"}).phrase == phrase


def test_a_dish_in_several_rows_has_all_their_meals():
    rows = [
        {"dish": "Zorp Toast", "meal": "Breakfast"},
        {"dish": "Cola", "Category": "Drinks"},
        {"dish": "zorp toast", "meal": "Dinner"},
    ]
    menu = parse_menu((f"row {number}", row) for number, row in enumerate(rows, 1))
    assert list(map(typical_at, menu.entries)) == [{"breakfast", "dinner"}]
    assert menu.skipped == (("row 2", "'Cola' has no meals, dates or weather"),)
