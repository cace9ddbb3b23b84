"""Random values for the slots of a task, such as <file:csv> and <n2>. README.md lists them."""

import random
import re
import shlex

STEMS = """
agenda draft ledger roster minutes recipe invoice todo journal essay chapter summary inventory schedule manifest
outline survey budget transcript letter catalog results metrics orders contacts readings names quotes lyrics
changes server worker client parser router billing gateway importer sensor visits payroll routes tickets input
output sample
""".split()
FOLDERS = """archive assets backup build cache data dist docs drafts exports images inbox lib logs media old out photos
projects reports scratch scripts site src staging uploads vendor videos work""".split()
ROOTS = "/srv /opt/app /var/www /data /mnt/disk /home/sam /tmp /project /var/tmp /storage /usr/local/share ~".split()
POOLS = {
    "ext": """txt log md csv json py js ts c h go rs java html css xml yaml sh pdf jpg png mp3 tmp bak conf sql
        php""".split(),
    "word": """error timeout TODO banana alpha Berlin failed admin draft WARNING colour token legacy apple foo hello
        pending DEBUG localhost invoice FIXME denied orange""".split(),
    "phrase": ["connection refused", "not found", "good morning", "out of memory", "thank you", "disk full", "red fox"],
    "name": "toolbox sandbox spike notes2 winter demo q3 misc keep later newsite final".split(),
    "branch": "develop staging hotfix feature/search fix/typo release-2.1 spike/cache topic redesign".split(),
    "user": "sam priya deploy www-data lena ops backup".split(),
    "host": "example.com db.example.org files.example.net build.example.com".split(),
    "port": "80 443 3000 3306 5000 5432 6379 8000 8080 9090".split(),
    "proc": "nginx node python java postgres redis-server chrome ssh cron".split(),
    "var": "EDITOR LANG API_URL JAVA_HOME GOPATH TMPDIR".split(),
    "col": """price city status amount email team score date country product qty region year rating owner category
        duration level""".split(),
    "n": "2 3 4 5 6 7 8 10 12 15 20".split(),
    "big": "25 30 40 45 50 60 90 100 120 200 250 500".split(),
}
SLOT = re.compile(r"<(file|dir|said|k|" + "|".join(POOLS) + r")(\d?)(?::([\w.]+))?>")


def shown(name: str) -> str:
    return shlex.quote(name) if " " in name else name


class Values:
    """Each slot keeps its value. `stems` are the file names that no other task of the folder has taken."""

    def __init__(self, rng: random.Random, stems: list[str], may_have_blanks: bool) -> None:
        self.rng, self.stems, self.may_have_blanks = rng, stems, may_have_blanks
        self.known: dict[str, str] = {}

    def folder(self) -> str:
        name, roll = self.rng.choice(FOLDERS), self.rng.random()
        if roll < 0.55:
            return name
        return f"{self.rng.choice(FOLDERS if roll < 0.7 else ROOTS)}/{name}"

    def file(self, ending: str) -> str:
        blank = " " if self.may_have_blanks else "-"
        stem = self.stems.pop() + self.rng.choice([""] * 8 + ["_old", "-2023", "2", f"{blank}final", f"{blank}v2"])
        return (f"{self.folder()}/" if self.rng.random() < 0.35 else "") + f"{stem}.{ending or 'txt'}"

    def pooled(self, kind: str) -> str:
        return str(self.rng.randint(1, 6)) if kind == "k" else self.rng.choice(POOLS[kind])

    def get(self, kind: str, index: str, ending: str = "") -> str:
        if kind == "said":
            return re.split(r"[^a-z]", self.get("file", index).rsplit("/", 1)[-1])[0]
        while kind + index not in self.known:
            value = self.file(ending) if kind == "file" else self.folder() if kind == "dir" else self.pooled(kind)
            if value not in self.known.values():
                self.known[kind + index] = value
        return self.known[kind + index]

    def fill(self, text: str) -> str:
        def one(match: re.Match[str]) -> str:
            value = self.get(match[1], match[2], match[3] or "")
            return shown(value) if match[1] == "file" else value

        return SLOT.sub(one, text)

    def columns(self) -> str:
        """A header in which <col> is column <k>, and <col2> is column <k2>."""
        placed = {int(self.get("k", i)): self.get("col", i) for i in ("", "2", "3") if f"col{i}" in self.known}
        spare = self.rng.sample([name for name in POOLS["col"] if name not in placed.values()], 8)
        width = max([3, *placed]) + self.rng.randint(0, 1)
        return "columns " + " ".join(f"{i}={placed.get(i, spare[i])}" for i in range(1, width + 1))
