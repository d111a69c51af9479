"""Reading a teacher's lesson: what it means, what is forgiven, and what each mistake says."""

import re
from contextlib import suppress
from itertools import count
from textwrap import dedent

import pytest
from harness import ROOT
from hypothesis import given
from hypothesis import strategies as st

from thetalab.core.errors import InputError
from thetalab.core.lessons.course import Course, published_course
from thetalab.core.lessons.lesson import Condition
from thetalab.course import BUNDLED, find_lesson, read_course
from thetalab.course.admri import ADMRI_CONTROLS, ADMRI_SETTINGS

LESSON = dedent("""\
    # Small networks

    Fit the circle.

    ## Fit it
    - link: http://localhost:8501/playground?data=xor&layers=4%2C2&hide=noise&present=1
    - settings: rate=0.1, optimiser=adam
    - hide: seed

    Press **Play**.

    ### Goal: Fit it with few units
    - when: test cost is under 0.2 and units at most 4
    - points: 2

    ## Think

    ### Question: Which helps?
    - [ ] Noise
    - [x] Squares

    ### Question: How many inputs?
    - answer: 2.5
    - tolerance: 0.5

    ### Question: Why?
    """)
HOUSES = "Area,Price,Rooms\n" + "".join(f"{n},{2.5 * n + n % 7},{n % 5}\n" for n in range(30, 90))


@pytest.fixture
def read(tmp_path):
    def read_text(text, encoding="utf-8"):
        path = tmp_path / "course" / "02-Small networks.md"
        path.parent.mkdir(exist_ok=True)
        path.write_bytes(text.encode(encoding))
        return find_lesson(path)

    return read_text


def test_a_lesson_means_what_it_says(read):
    lesson = read(LESSON)
    first, second = lesson.steps
    assert lesson[:3] == ("small-networks", "Small networks", "Fit the circle.")
    assert first.page == second.page == "playground" and second.continues
    assert lesson.opening(second, "") == {
        "data": "xor",
        "layers": "4,2",
        "rate": "0.1",
        "optimiser": "adam",
        "hide": "noise,seed",
    }
    assert first.text == [["p", "", "Press ", ["strong", "", "Play"], "."]]
    assert first.goals[0].conditions == (("test cost", "<", "0.2"), ("units", "<=", "4"))
    assert [question.kind for question in lesson.questions] == ["choice", "number", "sentence"]
    assert lesson.points == 5


def test_answers_are_read_as_people_type_them(read):
    choice, number, _ = read(LESSON).questions
    assert choice.is_right("Squares") and not choice.is_right("Noise")
    assert all(map(number.is_right, ["2", " 3 ", "2,4", "25e-1", "+2.5"]))
    assert not any(map(number.is_right, ["1.99", "3.01", "nan", "inf", "", "two", "−2.5"]))
    share = number._replace(right=("95%",), tolerance=0.01)
    assert all(map(share.is_right, ["95", "0.95", "94 %"])) and not share.is_right("93")
    thetas = number._replace(right=("50890",))
    assert all(map(thetas.is_right, ["50,890", "50 890", "50,890.0"]))  # As the pages print it.
    assert not any(map(thetas.is_right, ["5,0890", "508,90"]))
    assert number.is_right("2,500") and not number._replace(right=("125",)).is_right("0,125")


@pytest.mark.parametrize("value", [float("nan"), float("inf"), None])
@pytest.mark.parametrize("comparison", ["<", ">", "=", "!="])
def test_a_cost_that_is_no_number_meets_no_goal(value, comparison):
    assert not Condition("cost", comparison, "1").holds({"cost": value})


@pytest.mark.parametrize(
    ("text", "encoding"),
    [
        (LESSON, "utf-8-sig"),
        (LESSON, "utf-16"),
        (LESSON.replace("\n", "\r\n"), "utf-8"),
        (LESSON.replace("\n", "\r"), "utf-8"),
        (
            LESSON.replace("- ", "* ").replace("=adam", " = “adam”").replace(": seed", ": ‘seed’"),
            "utf-8",
        ),
        (LESSON.replace("test cost is under", "TEST_COST <").replace("at most", "≤"), "utf-8"),
        (LESSON.replace("optimiser=adam", "Optimiser=ADAM").replace("- hide", "- Hide"), "utf-8"),
        (
            LESSON.replace("Goal:", "GOAL:").replace("[x]", "[X]").replace("/playg", "/Playg"),
            "utf-8",
        ),
        (LESSON.replace("http://localhost:8501/playground", "localhost:8501/playground"), "utf-8"),
        (LESSON.replace("localhost:8501/playground", "example.org/a/playground.html"), "utf-8"),
        (LESSON.replace("http:", "<http:").replace("present=1", "present=1>"), "utf-8"),
        (LESSON.replace("## Think", "##\xa0Think").replace("- points:", "- **points:**"), "utf-8"),
        *((LESSON.replace("- ", bullet), "utf-8") for bullet in ("•\t", "– ", "-", "\t- ")),
        (LESSON.replace("## ", "##").replace("Question:", "Question 1:"), "utf-8"),
        (LESSON.replace("=0.1", "=0,1").replace("under 0.2", "less than 0,2"), "utf-8"),
        (LESSON.replace("**.\n\n", "**.\n---\n").replace("[x]", "[ x ]"), "utf-8"),
    ],
    ids=count(),
)
def test_another_way_of_writing_it_is_the_same_lesson(read, text, encoding):
    assert read(text, encoding) == read(LESSON)


@pytest.mark.parametrize(
    ("old", "new", "line", "cause"),
    [
        ("# Small", "Small", 1, "starts with its title"),
        ("/playground", "/playgrund", 6, "no page “playgrund”. Did you mean “playground”?"),
        ("/playground", "/", 6, "names no page"),
        ("data=xor", "data=square", 6, "“square” is not a usable value of data"),
        ("rate=0.1", "rate=0.2", 7, "“0.2” is not a usable value of rate here. Set it on"),
        ("rate=0.1", "rate=1,000", 7, "not a usable value"),
        ("rate=0.1", "speed=0.1", 7, "no setting “speed”"),
        ("rate=0.1", "rate", 7, "needs a value"),
        ("hide=noise", "hide=nois", 6, "no control “nois”"),
        ("- hide: seed", "- hide: sed", 8, "Did you mean “seed”?"),
        ("- hide: seed", "- hid: seed", 8, "no field “hid”"),
        ("- hide: seed", "- settings: seed=1", 8, "already given on line 7"),
        ("- hide: seed", "- page: gates", 8, "opens another page"),
        ("- hide: seed", "- free: rate", 8, "no fixed setting “rate”"),
        ("seed\n\nPress", "seed\nPress", 9, "empty line"),
        ("**Play**", "![it](https://example.org/a.png)", 10, "cannot show a picture"),
        ("**Play**", "[it](notes.pdf)", 10, "does not start with https://"),
        ("Press **Play**.", "a | b\n--|--", 10, "cannot show a table"),
        ("Press **Play**.", "Play.\n\n- free: data", 12, "straight under their heading"),
        ("## Think", "## Think\npage: gates", 17, "each after “- ”"),
        ("### Question: Why", "## Question: Why", 26, "within it with “###”"),
        ("2.5", "1,250", 23, "Write 1.25 or 1250."),
        ("at most 4", "at most 1,000", 13, "two ways"),
        ("Goal:", "Gaol:", 12, "### Goal:"),
        ("test cost", "validation cost", 13, "no measure or setting “validation cost”"),
        ("test cost is under 0.2", "test accuracy > 95", 13, "a share"),
        ("test cost is under 0.2", "optimiser = sgd", 13, "“sgd” is not a usable value"),
        ("test cost is under 0.2", "layers = 4,2", 13, "is one number"),
        ("at most 4", "at most four", 13, "“four” is not a number"),
        (" and units", " or units", 13, "is not a name, a comparison and a value"),
        ("points: 2", "points: -2", 14, "0 or more"),
        ("[x]", "[ ]", 18, "Mark the right option"),
        ("Noise", "Squares", 20, "twice"),
        ("2.5", "two", 23, "not a number"),
        ("tolerance: 0.5", "tolerance: 5%", 24, "both with %"),
        ("Why?\n", "Why?\n\nBecause.", 28, "Text goes above"),
        ("## Think", "## Think\n- page: admri\n- settings: view=score", 18, "not a usable value"),
        ("## Think", "## Think\n- page: admri\n### Goal: A\n- when: units < 2", 19, "no goals"),
    ],
)
def test_a_mistake_names_its_file_line_and_cause(read, old, new, line, cause):
    with pytest.raises(InputError, match=f"networks.md, line {line}: .*{re.escape(cause)}"):
        read(LESSON.replace(old, new, 1))


def test_another_encoding_is_named(read):
    with pytest.raises(InputError, match=r"line 3: .*UTF-8"):
        read(LESSON.replace("the circle", "the café"), "cp1252")


@given(st.data())
def test_a_damaged_lesson_is_read_or_refused_but_never_a_fault(tmp_path_factory, data):
    start = data.draw(st.integers(0, len(LESSON)))
    junk = data.draw(st.text("#-[]x:=&,<>*`%\n 0\x00é", max_size=6))
    path = tmp_path_factory.getbasetemp() / "damaged.md"
    path.write_text(LESSON[:start] + junk + LESSON[start + data.draw(st.integers(0, 9)) :], "utf-8")
    with suppress(InputError):
        assert find_lesson(path).steps


def test_a_star_between_two_terms_multiplies(read):
    lesson = read(LESSON.replace("Noise", "2*x1*(x2) *alone*").replace("**Play**", "`a*b` c*d*e"))
    assert lesson.questions[0].options[0] == "2*x1*(x2) alone"
    assert lesson.steps[0].text == [["p", "", "Press ", ["code", "", "a*b"], " c*d*e."]]


def test_html_and_script_links_stay_text(read):
    text = "<img src=x onerror=alert(1)> [a](javascript:alert(1)) <JavaScript:alert(1)>"
    assert read(LESSON.replace("Press **Play**.", text)).steps[0].text == [["p", "", text]]


def test_a_table_comes_only_from_inside_the_folder(read, tmp_path):
    def with_table(name, settings="target=PRICE"):
        return read(f"# Houses\n- table: {name}\n## Fit\n- page: trainer\n- settings: {settings}")

    (tmp_path / "course" / "data").mkdir(parents=True)
    for path in ("private.csv", "course/data/houses.csv"):
        (tmp_path / path).write_text(HOUSES)
    (tmp_path / "course" / "link.csv").symlink_to(tmp_path / "private.csv")
    (tmp_path / "course" / "empty.csv").touch()
    assert with_table(r"data\houses.csv").steps[0].settings == {"target": "2"}
    before = with_table("data/houses.csv").fingerprint
    for text, same in [(HOUSES.replace("\n", "\r\n"), True), (HOUSES + "1,2,3\n", False)]:
        (tmp_path / "course/data/houses.csv").write_bytes(text.encode())
        assert (with_table("data/houses.csv").fingerprint == before) == same
    for name in ("../private.csv", tmp_path / "private.csv", "link.csv", r"C:\private.csv"):
        with pytest.raises(InputError, match="line 2: The table must be inside"):
            with_table(name)
    for name in ("gone.csv", "empty.csv", "a" * 300):
        with pytest.raises(InputError, match="line 2: "):
            with_table(name)
    with pytest.raises(InputError, match=r"line 5: .*Did you mean “price”"):
        with_table("data/houses.csv", "target=prize")


def test_a_folder_is_read_in_order_and_may_replace_one_of_ours(tmp_path):
    for name in ("10-xor.md", "2 Second.MD", "README.md", "._2 Second.md", "notes.txt"):
        (tmp_path / name).write_text(LESSON)
    course = read_course(tmp_path)
    assert [lesson.name for lesson in course.teachers] == ["second", "xor"]
    assert [lesson.title for lesson in course.lessons if lesson.name == "xor"] == ["Small networks"]
    (tmp_path / "xor.md").write_text(LESSON)
    with pytest.raises(InputError, match="would both be the lesson “xor”"):
        read_course(tmp_path)


def test_ours_pass_as_a_teachers():
    assert read_course(BUNDLED).teachers == read_course().bundled


def test_the_manuals_examples_are_lessons(read, tmp_path):
    examples = re.findall(r"```markdown\n(# .*?)```", (ROOT / "docs/lessons.md").read_text(), re.S)
    (tmp_path / "course").mkdir()
    (tmp_path / "course" / "houses.csv").write_text(HOUSES)
    assert len([read(example) for example in examples]) == 2


def test_a_published_course_has_the_same_tasks_but_no_answer_that_earns_points(read):
    lesson = read(LESSON.replace("2.5", "271.828"))
    text = Course((lesson,), read_course().bundled[:1]).published()
    (theirs,), (ours,) = published_course(text)
    assert "271" not in text and not any(question.right for question in theirs.questions)
    assert theirs.fingerprint == lesson.fingerprint and theirs.goals == lesson.goals
    assert ours.questions[0].is_right("OR")


@pytest.mark.parametrize("view", ["classify", "scores", "evaluate", "leakage", "train"])
def test_a_lesson_can_name_all_that_the_mri_page_reads(open_app, view):
    link = open_app("admri", view=view).session_state["state:ShellState"].links["admri"]
    assert link.labels.keys() <= ADMRI_CONTROLS and link.in_force.keys() <= ADMRI_SETTINGS.keys()


@pytest.mark.parametrize("command", [["--no-browser"], ["site", "public"]])
def test_a_mistake_stops_a_command_with_one_line(run_cli, tmp_path, command):
    (tmp_path / "a.md").write_text(LESSON.replace("rate=", "speed="))
    done = run_cli(*command, "--lessons", ".", cwd=tmp_path)
    assert done.returncode == 1 and not (tmp_path / "public").exists()
    assert re.fullmatch(r"thetalab: a.md, line 7: .*“speed”.*\n", done.stderr)
