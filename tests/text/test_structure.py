import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from kbkit.text.passages import antecedent, context_of, passage_text
from kbkit.text.structure import Kind, statements

FEES = "| Day | Fee \\| tax | Note |\n|---|--:|---|\n| Monday | £4 | |\n| Friday | £5 | Late |"


def last_alone(text, title=""):
    return passage_text(title, text, statements(text)[-1:])


def quotations(text):
    return [text[each.start : each.end] for each in statements(text)]


@pytest.mark.parametrize(
    ("text", "passage"),
    [
        ("# Baths\n## Staff\nThey swim.\n## Guests ##\nThey pay.", "Baths: Guests: They pay."),
        ("Baths\n=====\n\nGuests\n------\nThey pay.", "Baths: Guests: They pay."),
        ("Baths\n\nStaff\n\nThey swim.\n\nGuests\nThey pay.", "Baths: Guests: They pay."),
        ("# Baths\r\n\r\n**Guests**\r\n\r\nThey pay.\r\n", "Baths: Guests: They pay."),
        ("It is old.\n\nAdvertisement\n\nIt is big.", "It is big."),
        ("The pool is shut\n\nIt leaks.", "It leaks."),
        ("# Only this", "Only this."),
        ("Never bring:\n1. Glass\n2) Dogs", "Never bring: Dogs."),
        ("These are banned.\n\n* Glass\n\n* Dogs", "These are banned. Dogs."),
        ("Fins are fine. These are not:\n\n- Dogs", "Fins are fine. These are not: Dogs."),
        ("Banned:\n- Pets\n    - Cats\n    - Dogs", "Banned: Pets: Dogs."),
        ("Banned:\n- Pets\n    - Cats\n- Glass", "Banned: Glass."),
        ("Banned:\n- Dogs of\n  any size.\n\n  Cats too.", "Banned: Cats too."),
        ("Banned:\n- Dogs\nThe pool is warm.", "The pool is warm."),
        (f"Old fees\n{FEES}", "Old fees: Day: Friday, Fee | tax: £5, Note: Late."),
        (FEES.rpartition("\n")[0], "Day: Monday, Fee | tax: £4."),
        ("|  |  |\n|---|---|\n| Built | 1902 |", "Built: 1902."),
        ("| Property | Value |\n|---|---|\n| Built | 1902 |", "Built: 1902."),
        ("| | 2023 | 2024 |\n|-|-|-|\n| Visits | 7 | 7 |", "Visits, 2023: 7, 2024: 7."),
        ('day,visits\nMonday,"1,200"', "day: Monday, visits: 1,200."),
        ("day;fee\nMonday;4,50", "day: Monday, fee: 4,50."),
        ("day\tfee\tnote\nMonday\t\tshut, all day", "day: Monday, note: shut, all day."),
        ("Leeds, England\nLyon, France\nGraz, Austria", "Graz, Austria."),
        ("**Is it heated?**\n\nNo.\n\nIt never was.", "Is it heated? It never was."),
        ("Q: Is it heated?\nA: No.", "Is it heated? No."),
        ("Is it heated?\n\nNo.\n\nDogs are banned.", "Dogs are banned."),
        ("It is old. Is it heated? No. Dogs are banned.", "Dogs are banned."),
        ("Myth: It is cold. It is deep.", "Myth: It is deep."),
        ("**Myth:** It is cold. **Fact:** It is warm.", "Fact: It is warm."),
        ("Myth:\n\nIt is cold.", "Myth: It is cold."),
        ("Myth: It is cold.\n\nIt opened in 1902.", "It opened in 1902."),
        ("BO: Why?\n\nANA REY: Look.\n\nIt leaks.", "ANA REY: It leaks."),
        ("Bo: Why?\nAna: It leaks.\nBo: Badly. Fix it.", "Bo: Fix it."),
        ("AIMS: To see. METHODS: By eye. OBSERVATIONS: It leaks. It is old.", "It is old."),
        ("- **Part-time staff:** They swim. They pay.", "Part-time staff: They pay."),
        ("1. Staff\n\nThey swim.\n\n2. Guests\n\nThey pay.", "Guests: They pay."),
        ("1. Is it deep?\n\nYes.\n\n2. Is it heated?\n\nNo.", "Is it heated? No."),
        ("It is old.\n\nEXCLUSIONS\n\nNo refund for\n\n* rain", "EXCLUSIONS: No refund for: rain."),
        ("Our myths:\n\n1. It leaks\n\nNot so.\n\n2. It is cold.", "Our myths: It is cold."),
        ("Myth:\nIt is cold.\nFact: It is warm.", "Fact: It is warm."),
        ("Never bring:\nGlass\nDogs\nFins", "Never bring: Fins."),
        ("These are banned:\n\nGlass.\n\nDogs.", "These are banned: Dogs."),
        ("Day     Fee\nMonday  4\nFriday  1,200", "Day: Friday, Fee: 1,200."),
        ("Myth 2 - It is cold.", "Myth 2: It is cold."),
        ("Myth 2. It is cold.", "Myth 2: It is cold."),
        ("Q. Is it heated?\nA. No.", "Is it heated? No."),
        ("[0:05] Bo: Why?\n[0:09] Ana: It leaks.\n[0:12] Bo: Oh. Fix it.", "Bo: Fix it."),
        ("It costs ~~£5~~ £7.", "It costs £7."),
        ("> It is\n> cold.", "It is cold."),
        ("See **the** [*old* map](a_(b).png), `a_b` and 2 * 3.", "See the old map, a_b and 2 * 3."),
        ("```sh\n# comment\n```\nIt runs.", "It runs."),
    ],
)
def test_a_statement_is_read_with_its_context(text, passage):
    assert last_alone(text) == passage


def test_context_is_given_once_where_it_changes():
    text = (
        "# Baths\n\n## Rules\n\nGlass breaks. So avoid:\n\n- Jars\n- Bottles\n\nIs it heated? No."
        "\n\n## History\n\n| | |\n|---|---|\n| Built | 1902 |\n| Owner | Leeds |"
    )
    assert passage_text("Baths", text, statements(text)) == (
        "Baths: Rules: Glass breaks. So avoid: Jars; Bottles. Is it heated? No. "
        "History: Built: 1902. Owner: Leeds."
    )


def test_quotations_are_verbatim_and_leave_out_marks_labels_and_headers():
    text = f"# Baths\n\nMyth: It is *cold*. Is it?\n\n1. Dogs\n\n{FEES}"
    found = statements(text)
    assert quotations(text) == ["It is *cold*.", "Is it?", "Dogs", *FEES.split("\n")[2:]]
    assert [each.block for each in found] == [0, 0, 1, 2, 2]
    assert [each.is_question for each in found] == [False, True, False, False, False]
    assert found[-1].kind is Kind.ROW
    assert context_of(found[0]) == "Baths › Myth"


def test_a_wrapped_sentence_stays_whole_and_separate_lines_stay_apart():
    wrapped = "After nine weeks the inspectors still strongly doubted\nMayor Lind had taken it."
    assert quotations(wrapped) == [wrapped]
    assert quotations("Built: 1902\nOwner: Leeds") == ["Built: 1902", "Owner: Leeds"]


def test_the_lead_in_of_a_deeply_nested_item_is_bounded():
    text = "\n".join(f"{' ' * depth}- level" for depth in range(500))
    assert max(len(each.lead_in) for each in statements(text)) < 60


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("Ivo Renn rows. He is tall. He is old.", 0),
        ("Ana swims. Ivo rows. The boat is red. In 1990, he won.", 1),
        ("The pool is old. Opened in 1902.", 0),
        ("The pool is old. It leaks. This costs money.", 1),
        ("The council bans:\n\n- Dogs\n\nIt allows cats.", 0),
        ("Ivo rows. Ana swims.", None),
        ("Ivo rows.\n\n# Ana\n\nShe swims.", None),
    ],
)
def test_a_pronoun_points_back_to_a_name(text, expected):
    found = statements(text)
    assert antecedent(text, found, len(found) - 1) == expected


@settings(max_examples=400, derandomize=True, deadline=None)
@given(st.lists(st.sampled_from([*'Ab1 .?:"\n\r\t#->*|,[]é', "Q: ", "BO: ", "\n\n", "```", "|-|"])))
def test_any_text_gives_ordered_trimmed_statements_and_a_one_line_passage(pieces):
    text = "".join(pieces)
    found, end = statements(text), 0
    for index, each in enumerate(found):
        assert end <= each.start < each.end <= len(text)
        assert text[each.start : each.end] == text[each.start : each.end].strip()
        assert (antecedent(text, found, index) or 0) <= index
        end = each.end
    assert "\n" not in passage_text("T", text, found)
