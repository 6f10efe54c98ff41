from dataclasses import replace

from jsrda.report import Study, Sweep, format_text, score
from jsrda.report.comparisons import Analysis
from jsrda.report.notes import LEAK
from jsrda.report.study_tables import study_tables
from jsrda.report.table_layout import display_width
from tests.report.studies import outcome, skip, study, sweep, tasks


def only(*outcomes, sweeps=()):
    return Study("studio", "features", 10, outcomes, sweeps)


def tables_of(shown):
    return study_tables(Analysis(shown))


def test_a_large_study_fits_the_terminal_and_shows_every_figure():
    methods = [f"jsrda-ablation-number-{number}" for number in range(9)]
    shown = only(*(outcome(m, task=task, actors=2, classes="ab") for m in methods for task in tasks(8)))
    lines = format_text(shown).splitlines()
    assert max(map(len, lines)) <= 120
    own = [line for line in lines if line.startswith(methods[4]) and "/" not in line]  # but not its differences
    printed = [word for line in own for word in line.split()[1:] if "(" not in word]
    expected = [f"{score(each)[0].value:.1f}" for each in shown.outcomes if each.method == methods[4]]
    assert printed[1:57] + printed[58:] == expected  # the others are the two means


def test_leaky_protocols_come_last_with_their_noise_rows_and_no_winner():
    *sound, leaky, _ = tables_of(study(views=2))
    assert all("class-out" not in table.title for table in sound)
    assert [row.cells[0].text for row in leaky.rows[2:]] == ["jsrda", "jsrda on noise", "rews (q)", "rews on noise (q)"]
    assert LEAK in leaky.notes
    assert not any(cell.best for row in leaky.rows for cell in row.cells)
    assert [row.cells[1].best for row in sound[0].rows] == [True, False, False]


def test_skips_are_grouped_and_partial_means_are_marked():
    first, second, third = tasks(3)[:3]
    outcomes = [outcome(method, task=first, takes_left_out=4) for method in "ab"]
    outcomes += [outcome("a", task=second), skip(outcome("b", task=second), "needs pairs")]
    outcomes += [skip(outcome(method, task=third), "too few takes") for method in "ab"]
    table, differences = tables_of(only(*outcomes))
    assert differences.rows[0].cells[-1].text == "1/2"
    assert table.notes == [
        "Takes left out because a view lacks them: 4 in cam0->cam1.",
        "Skipped cam0->cam2 for b: needs pairs",
        "Skipped cam1->cam0: too few takes",
    ]
    assert [cell.text for cell in table.rows[1].cells[2::2]] == ["1/2", "skip"]
    assert not any(row.cells[1].best for row in table.rows)


def test_the_class_mean_is_shown_only_where_classes_are_unequal():
    def heads(*outcomes):
        return [head[-1] for head in tables_of(only(*outcomes))[0].heads]

    def skewed(**options):
        whole = outcome(**options)
        return replace(whole, predictions=tuple(p for p in whole.predictions if p.label != "kick" or p.clip[-1] == "0"))

    assert heads(outcome()) == heads(skewed(protocol="leave-one-class-out")) == ["method", "accuracy"]
    assert heads(skewed()) == ["method", "accuracy", "mean class accuracy"]
    assert heads(*(skewed(task=task) for task in tasks(2))) == ["target", "mean", "by class", "cam1", "cam0"]


def test_the_oracle_ignores_noise_and_is_disowned_under_a_leaky_protocol():
    skills = {("1", "x"): 0.2, ("1", "y"): 0.4, ("2", "x"): 0.9, ("2", "y"): 0.3}
    swept = sweep(("k", "beta"), skills, ("leave-one-class-out", "leave-one-actor-out"))
    sound, leaky = tables_of(only(sweeps=(swept,)))
    assert sound.heads == [("beta",), ("x",), ("y",)]
    starred = [(row.cells[0].text, n) for row in sound.rows for n, cell in enumerate(row.cells) if "*" in cell.text]
    assert starred == [("jsrda, k=2", 1)]
    assert sound.notes[0].endswith("at k=2, beta=x")
    assert "meaningless" in " ".join(leaky.notes)
    assert "meaningless" not in " ".join(sound.notes)


def test_a_setting_cannot_become_the_oracle_by_skipping_a_task():
    easy, hard = outcome(skill=1), outcome(task=(("cam1",), "cam0"), skill=0.1)
    swept = Sweep(("k",), ((("1",), (easy, skip(hard, "too few takes"))), (("2",), (easy, hard))))
    (table,) = tables_of(only(sweeps=(swept,)))
    assert table.rows[0].cells[1].text == "100.0 (1/2 tasks)"
    assert table.notes[0].endswith("at k=2")


def test_wide_characters_stay_aligned_and_control_characters_are_spelled_out():
    base = outcome()
    text = format_text(only(base, replace(base, method="走る"), replace(base, method="a\x1b[2J\nb")))
    assert "\x1b" not in text
    text = text.split("\n\n\n")[1]
    assert len(text.splitlines()[-1]) == len(text.splitlines()[-3]) == len(text.splitlines()[-2]) + 2
    assert display_width("走e\u0301") == 3
