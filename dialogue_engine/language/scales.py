"""Words that stand in a known order, so that "bigger" and "the cheapest" work on them."""

from collections.abc import Iterable

from dialogue_engine.language.words import words

# Lowest first. Words joined by `/` rank the same.
_SCALES = [
    {word: rank for rank, level in enumerate(scale.split()) for word in level.split("/")}
    for scale in (
        "xxs/mini xs/extrasmall/tiny s/small m/medium/regular/standard l/large/big "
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
    """Return each value's place on the scale that holds them all, if there is one."""
    keys = {value: "".join(words(value)) for value in values}
    scale = next((each for each in _SCALES if each.keys() >= {*keys.values()}), {})
    return {value: scale[key] for value, key in keys.items() if scale}
