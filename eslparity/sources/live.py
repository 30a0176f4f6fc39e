"""R's answers, from R."""

from pathlib import Path

from eslparity.parity import Answer, Case, RInfo
from eslparity.r.home import REFERENCE
from eslparity.r.session import RSession
from eslparity.r.values import Tree, from_r


def answer_files() -> list[Path]:
    return sorted((REFERENCE / "methods").glob("*.R"))


def answer_from(tree: Tree) -> Answer:
    reply = from_r(tree)
    return Answer(refusal=reply["refusal"]) if "refusal" in reply else Answer(reply)


class LiveR:
    name = "R"

    def __init__(self, session: RSession) -> None:
        session.load(*answer_files())
        self.session = session
        self.info = RInfo("live", session.versions["R"])

    def answer(self, case: Case) -> Answer:
        return answer_from(self.answer_as_tree(case))

    def answer_as_tree(self, case: Case) -> Tree:
        return self.session.call_for_tree("answer", method=case.method.name, inputs=case.inputs)
