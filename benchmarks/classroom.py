"""A class of 150 with an answer key, beside Rscript. Run `python -m benchmarks.classroom`.

The target: at most twice the time that Rscript takes on as many cores, plus 10 s. A class of a third the size shows
whether memory grows with the class. Exits with status 1 if a target is missed.
"""

import json
import os
import random
import shutil
import subprocess
import sys
import tempfile
import time
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from benchmarks.scripts import measure
from eslparity.r.home import find_r

STUDENTS, SLOWDOWN, START_SECONDS = 150, 2.0, 10.0
MEGABYTES_A_STUDENT = 0.5
"""Allowed for each one's part of the report."""

KEY = """\
# Homework 4: who has diabetes?
library(MASS)
library(class)
women <- rbind(Pima.tr, Pima.te)
set.seed(1)
rows <- sample(nrow(women), 350)
train <- women[rows, ]
test <- women[-rows, ]

# 1. Body mass from skin fold
line <- lm(bmi ~ skin, data = train)
summary(line)
plot(bmi ~ skin, data = train)
abline(line)
mse <- mean((test$bmi - predict(line, test))^2)
cat("Test MSE:", mse, "\\n")

# 2. Logistic regression
fit <- glm(type ~ glu + bmi + ped, family = binomial, data = train)
coef(fit)
chance <- predict(fit, test, type = "response")
guess <- ifelse(chance > 0.5, "Yes", "No")
counts <- table(guess, truth = test$type)
counts
mean(guess != test$type) # test error
sensitivity <- counts["Yes", "Yes"] / sum(counts[, "Yes"])
sensitivity

# 3. Discriminant analysis
linear <- lda(type ~ glu + bmi + ped, data = train)
mean(predict(linear, test)$class != test$type)
quadratic <- qda(type ~ glu + bmi + ped, data = train)
mean(predict(quadratic, test)$class != test$type)

# 4. Nearest neighbours
x <- scale(women[, c("glu", "bmi", "ped")])
nearest <- knn(x[rows, ], x[-rows, ], train$type, k = 9)
mean(nearest != test$type)
"""

STYLES = [(" <- ", " = "), ("guess", "pred"), ("women", "pima"), ("set.seed(1)", "set.seed(2024)")]
SLIPS = [
    (', type = "response"', ""),
    ("350", "300"),
    ('sum(counts[, "Yes"])', 'sum(counts["Yes", ])'),
    ("predict(line, test))^2)", "predict(line, test)))^2"),
    ("qda(type ~ glu + bmi + ped", "qda(type ~ glu + bmi"),
    ("predict(linear, test)", "predict(linear, data = test)"),
    ("k = 9", "k = 1"),
    ("library(class)\n", ""),
    (KEY[KEY.index("# 4.") :], ""),
]


def write_class(folder: Path, students: int) -> list[Path]:
    """Each script is the key in another style. About half have a slip or two."""
    chance = random.Random(574)
    (folder / "solution.R").write_text(KEY)
    scripts = [folder / "submissions" / f"student{number:03}" / "hw4.R" for number in range(1, students + 1)]
    for script in scripts:
        code = KEY
        for edits, share in ((SLIPS, 0.07), (STYLES, 0.25)):
            for old, new in edits:
                code = code.replace(old, new) if chance.random() < share else code
        script.parent.mkdir(parents=True)
        script.write_text(code)
    return scripts


def under_rscript(scripts: list[Path], jobs: int) -> float:
    environment = find_r().environment()
    rscript = shutil.which("Rscript", path=environment["PATH"]) or "Rscript"

    def run(script: Path) -> None:
        subprocess.run([rscript, script.name], cwd=script.parent, env=environment, capture_output=True, check=False)

    start = time.perf_counter()
    with ThreadPoolExecutor(jobs) as pool:
        list(pool.map(run, scripts))
    return time.perf_counter() - start


def main() -> int:
    jobs = min(os.cpu_count() or 1, 4)
    check = [sys.executable, "-m", "eslparity", "check", "submissions", "--key", "solution.R", "--json"]
    runs = [(STUDENTS // 3, []), (STUDENTS, []), (STUDENTS, ["--html", "class.html", "--feedback", "out"])]
    print(f"{'scripts':18}{'Rscript':>9}{'check':>9}{'allowed':>9}{'memory':>10}  on {jobs} cores")
    missed, least = 0, None
    for students, pages in runs:
        with tempfile.TemporaryDirectory() as temporary:
            folder = Path(temporary)
            scripts = write_class(folder, students)
            ours, megabytes, report = measure([*check, *pages], folder, None, expected=1)
            theirs = under_rscript(scripts, jobs)
        assert len(json.loads(report)["scripts"]) == students
        allowed, least = SLOWDOWN * theirs + START_SECONDS, least or megabytes
        met = ours <= allowed and megabytes <= least + MEGABYTES_A_STUDENT * students
        missed += not met
        name = f"{students}{', with pages' * bool(pages)}"
        print(f"{name:18}{theirs:7.1f} s{ours:7.1f} s{allowed:7.1f} s{megabytes:7.0f} MB{'' if met else '  MISSED'}")
    return int(missed > 0)


if __name__ == "__main__":
    sys.exit(main())
