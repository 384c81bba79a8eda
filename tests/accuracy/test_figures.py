"""The arithmetic of the figures, against values worked out on paper."""

from pathlib import Path

from pytest import approx

from figures import Box, Outcome, box_figures, macro_f1, padded_iou, ranking_figures, route_figures
from image_sets import Image


def outcome(labels: str, score: float | None = 0, route: str = "accept", reason: str = "good",
            named: str = "good") -> Outcome:
    """A part with one shot for each of the labels."""
    images = [Image(Path(label, "t.png"), None, label, "t", "0") for label in labels.split()]
    return Outcome(images, {"score": score, "route": route, "reason": reason, "class": named})


def fold(good: list[float | None], defective: list[float | None]) -> list[Outcome]:
    return [outcome("good", score) for score in good] + [outcome("crack", score) for score in defective]


def test_auroc_counts_a_tie_as_half_and_no_score_as_the_worst() -> None:
    # Of the nine pairs, 2 wins 1.5, 4 wins 2, and the part without a score wins 3.
    assert ranking_figures([fold([1, 2, 5], [2, 4, None])])["auroc"] == approx(6.5 / 9)


def test_each_fold_is_ranked_alone() -> None:
    # Pooled, these would give 0.75. A fold of good parts alone has no ranking.
    assert ranking_figures([fold([1], [2]), fold([10], [20]), fold([99], [])])["auroc"] == 1
    assert ranking_figures([fold([1], [])]) == {}


def test_pg5_gives_up_one_defect_in_twenty() -> None:
    assert ranking_figures([fold([0, 5, 9, 10], [1, *range(10, 29)])])["pg5"] == 3 / 4


def test_a_part_has_the_commonest_defect_of_its_shots() -> None:
    assert outcome("good good good chip crack crack").label == "crack"
    assert outcome("good good").label == "good"


def test_route_figures() -> None:
    good = [outcome("good"), outcome("good"), outcome("good", route="review", reason="defect"),
            outcome("good", route="review", reason="borderline"),
            outcome("good", route="resample", reason="damaged_frame")]
    defective = [outcome("chip"), outcome("chip", route="resample", reason="damaged_frame"),
                 outcome("crack crack", route="review", reason="defect", named="unknown"),
                 outcome("crack", route="reject", reason="defect")]
    assert route_figures(good + defective) == approx({
        "images": 10, "good_accepted": 2 / 5, "false_rejects": 1 / 5, "damaged_frames": 1, "resampled": 2 / 9,
        "escapes": 1 / 4, "worst_escapes": 1 / 2, "named_unknown": 1 / 4})


def test_macro_f1_weighs_the_true_classes_alike() -> None:
    pairs = [("good", "good")] * 3 + [("good", "crack"), ("crack", "crack"), ("chip", "unknown")]
    # Precision and recall are 1 and 3/4 for good, and 1/2 and 1 for crack. No chip is named.
    assert macro_f1([outcome(label, named=named) for label, named in pairs]) == approx((6 / 7 + 2 / 3 + 0) / 3)


def test_boxes_are_padded_before_they_are_compared() -> None:
    # Padded, these are squares of 20 px that share a strip 10 px wide.
    assert padded_iou(Box("", 0, 0, 4, 4), Box("", 10, 0, 14, 4)) == approx(200 / 600)
    assert padded_iou(Box("", 0, 0, 4, 4), Box("", 50, 50, 54, 54)) == 0


def test_box_figures() -> None:
    labelled = [Box("hole", 0, 0, 4, 4), Box("line", 100, 0, 104, 80), Box("hole", 300, 0, 304, 4)]
    regions = [Box("line", 10, 0, 14, 4), Box("hole", 1, 0, 5, 4),  # The second fits better; the first is a stray.
               Box("hole", 100, 0, 104, 70),  # Found, but wrongly named.
               Box("hole", 317, 0, 321, 4)]  # An IoU of 60 / 740 is too little.
    assert box_figures([(labelled, regions), ([Box("hole", 0, 0, 4, 4)], [])]) == approx({
        "box_recall": 2 / 4, "box_class": 1 / 2, "stray_regions": 2 / 2})
