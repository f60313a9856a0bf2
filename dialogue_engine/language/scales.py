"""Words that stand in a known order, so that "bigger" and "the cheapest" work on them."""

from collections.abc import Iterable

from dialogue_engine.language.words import words

# Lowest first. Words joined by `/` rank the same.
_SCALES = [
    {word: rank for rank, level in enumerate(scale.split()) for word in level.split("/")}
    for scale in (
        "xxs/mini xs/extrasmall/tiny s/small m/medium/regular/standard/1size l/large/big "
        "xl/extralarge/giant xxl/2xl 3xl/xxxl",
        "free cheap/budget/inexpensive moderate/midrange/standard expensive/premium luxury",
        "easy/gentle/beginner/beginners/basic improver/improvers moderate/medium/intermediate "
        "hard/difficult/advanced/challenging expert",
        "low/mild/light/short medium/moderate high/hot/strong/heavy/long",
        "single twin/double king superking",
        "poor fair good verygood excellent/likenew new",
        "bronze silver gold platinum",
    )
]


def ranks(values: Iterable[str]) -> dict[str, int]:
    """Return the scale that holds all the values, if there is one, as each word's place on it."""
    keys = {"".join(words(value)) for value in values}
    return next((scale for scale in _SCALES if scale.keys() >= keys), {})
