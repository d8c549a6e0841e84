"""The lessons, in teaching order. A lesson's key is in its link, so it never changes."""

from emview.lessons import (
    baum_welch,
    bound,
    coins,
    gaussians,
    judging,
    kmeans,
    pitfalls,
    watermelon,
)
from emview.lessons.lesson import Lesson

LESSONS: dict[str, Lesson] = {
    "coins": coins.LESSON,
    "bound": bound.LESSON,
    "gaussians": gaussians.LESSON,
    "watermelon": watermelon.LESSON,
    "kmeans": kmeans.LESSON,
    "pitfalls": pitfalls.LESSON,
    "baum-welch": baum_welch.LESSON,
    "judging": judging.LESSON,
}
