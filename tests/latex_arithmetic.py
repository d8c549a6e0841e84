"""Reads a filled-in formula back from its LaTeX, so that tests check what is printed."""

import math
import re

import numpy as np
from scipy.special import binom


def evaluated(latex):
    def matrix(match):
        rows = (f"[{row.replace('&', ',')}]" for row in match[1].split(r"\\"))
        return f"M([{','.join(rows)}])"

    code = re.sub(r"\\begin{pmatrix}(.*?)\\end{pmatrix}", matrix, latex)
    for pattern, python in (
        (r"\^\\top (M\(.*?\]\]\))\^{-1} ", r".T @ inv(\1) @ "),
        (r"\\binom{(.+?)}{(\d+)}(?= \\times)", r"binom(\1, \2)"),
        (r"(\d+)!", r"factorial(\1)"),
        (r"}{", ")/("),
        (r"\\dfrac", ""),
        (r"2\\pi", "2*pi"),
        (r"\\times", "*"),
        (r"\\ln", "log"),
        (r"\^", "**"),
        (r"\\", ""),
    ):
        code = re.sub(pattern, python, code)
    names = vars(math) | {"M": np.array, "inv": np.linalg.inv, "binom": binom}
    return np.asarray(eval(code.replace("{", "(").replace("}", ")"), names)).item()
