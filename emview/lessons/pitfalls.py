"""When EM goes wrong: five runs that end badly, each with its remedy."""

from dataclasses import dataclass, field
from typing import Any

from emview import wording
from emview.lessons.examples import WIDE, example, fit_scene, to_scale
from emview.lessons.lesson import Formula, Lesson, Picture, Slide, parts
from emview.options import Switch, Values
from emview.recipe import BEST
from emview.runs import Run


@dataclass(frozen=True)
class Pitfall:
    name: str
    source: str
    settings: dict[str, Any]  # Of the recipe that goes wrong.
    repair: dict[str, Any]  # What the remedy replaces in them.
    cause: str
    formula: str
    remedy: str
    data: dict[str, Any] = field(default_factory=dict)
    has_circles: bool = False

    def run(self, repaired: bool) -> Run:
        return example(self.source, self.data, **self.settings | (self.repair if repaired else {}))


def _drawn_from(means: list[list[float]], covariance: list[list[float]]) -> dict[str, Any]:
    k = len(means)
    mixture = {"weights": [1 / k] * k, "means": means, "covariances": [covariance] * k}
    return {"shape": "exact", "mixture": mixture, "n": 300}


PITFALLS = {
    "optimum": Pitfall(
        "Local optimum",
        "synthetic",
        {
            "start": {"means": [[-1, 1], [1, -1], [9, 0]], "covariances": 1},
            "fixed": ["covariances"],
        },
        {"start": BEST | {"covariances": 1}},
        "Three round clouds of known width. Two components start in the left one, and the third is "
        "stranded between the other two. "
        "Moving one across would pay in the end, but every small move loses, and EM only goes "
        "uphill. It promises a point where the slope is zero, not the highest such point:",
        r"\nabla \ell(\theta) = 0 \quad\not\Rightarrow\quad \ell(\theta) = \max \ell",
        "Try several starts and keep the best, as *Best of several* does on the Fit page.",
        _drawn_from([[0, 0], [10, 2.5], [10, -2.5]], [[1, 0], [0, 1]]) | {"seed": 6},
        has_circles=True,
    ),
    "symmetry": Pitfall(
        "Symmetric start",
        "two_gaussians",
        {"start": {"means": [[0], [0]], "covariances": 1}},
        {"start": {"means": [[-0.1], [0.1]], "covariances": 1}},
        "Both components start exactly alike. Every row is then shared evenly, both get the same "
        "update, and they stay alike for ever. The result is one Gaussian drawn twice: the slope "
        "is zero, yet this is not even a local peak.",
        r"\theta_1 = \theta_2 \;\Rightarrow\; r_{i1} = r_{i2} \;\Rightarrow\; "
        r"\theta_1' = \theta_2'",
        "Start the components apart. Even means of −0.1 and 0.1 are enough.",
    ),
    "collapse": Pitfall(
        "Collapse",
        "watermelon",
        {"options": {"k": 4}, "start": {"rows": [5, 21, 26, 10], "covariances": 0.01}}
        | {"stopping": {}},
        {"options": {"k": 4, "prior": 1.0}},
        "Component 4 is left with two melons, and flattens onto the line through them. Its "
        "density there grows without limit, and so would the likelihood, if a floor under the "
        "variance did not stop it. The high score describes nothing.",
        r"\mathcal N(\mu \mid \mu, \Sigma) = \frac{1}{\sqrt{\det 2\pi\Sigma}} \to \infty "
        r"\quad\text{as } \det\Sigma \to 0",
        "A prior gives each component one imaginary, broad row. Fewer components or a shared "
        "covariance work too. Here the lower score is the better fit.",
    ),
    "plateau": Pitfall(
        "Plateau",
        "watermelon",
        {"stopping": {"tol": 0.05}},
        {"stopping": {}},
        "The usual rule stops when a step gains little, here less than 0.05. But steps are also "
        "small while nearly identical components are slowly parting, so the run ends before the "
        "climb has begun. If gains shrink by a ratio $\\rho$ each step, what matters is",
        r"\text{gain still to come} \approx \text{last gain} \times \frac{\rho}{1 - \rho} .",
        "Stop only when that forecast is small, as the Fit page does when the tolerance is left "
        "empty. On a plateau $\\rho$ is near or above 1, so the run goes on.",
    ),
    "shape": Pitfall(
        "Wrong shape",
        "synthetic",
        {"options": {"k": 2, "covariance": "spherical"}},
        {"options": {"k": 2, "covariance": "full"}},
        "These clouds are long and tilted, but the model allows only circles. EM does its job, and "
        "finds the best two circles, which cut across both clouds. No start and no number of "
        "steps can mend a model that cannot take the data's shape.",
        r"\Sigma_j = \sigma_j^2 I \quad\text{against}\quad \Sigma_j \text{ free}",
        "Allow full covariances. The Choose page compares shapes by BIC. For clusters that are "
        "not ellipses at all, try the other methods on the Compare page.",
        _drawn_from([[0, 0], [0, 3]], [[9, 5.4], [5.4, 3.5]]),
        has_circles=True,
    ),
}


def _outcome(run: Run) -> str:
    score, steps = run.trace.log_likelihood, run.trace.n_steps
    return f"**{wording.score(score)}** after {wording.counted(steps, 'step')}"


def slide(values: Values) -> Slide:
    pitfall = PITFALLS[values["part"]]
    wrong, repaired = pitfall.run(False), pitfall.run(True)
    run = repaired if values["remedy"] else wrong
    scene = fit_scene(run, WIDE)
    return Slide(
        [
            pitfall.cause,
            Formula(pitfall.formula),
            f"**Remedy.** {pitfall.remedy}",
            f"The log-likelihood ends at {_outcome(wrong)} without the remedy, and at "
            f"{_outcome(repaired)} with it.",
        ],
        Picture(to_scale(scene) if pitfall.has_circles else scene),
        run.recipe,
    )


LESSON = Lesson(
    "Pitfalls",
    "When EM goes wrong",
    slide,
    (
        parts({key: pitfall.name for key, pitfall in PITFALLS.items()}),
        Switch(name="remedy", label="Apply the remedy", default=False),
    ),
)
