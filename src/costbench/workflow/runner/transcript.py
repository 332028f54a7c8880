"""Read what Snakemake prints: follow its jobs, and tell its routine from what a user must see.

Only known routine is hidden. A warning or an error in words that we have never seen is therefore shown.
"""

import re

from costbench.workflow.runner.progress import Progress

_WARNING = "Warning: "
_FOR_THE_USER = (_WARNING, "The findings are in", "The study is not finished", "costbench is compiling")
_TABLE = "Job stats:"
_JOBS_BEGIN = "Select jobs to execute..."
_TIME = r"\[\w{3} \w{3} [ \d]\d [\d:]{8} \d{4}\]"

# Each is the start of a message, which includes the indented and blank lines after it.
_ROUTINE = re.compile(
    "|".join(
        [
            # Before the jobs
            r"Using (workflow specific )?profiles? ",
            r"Config file .* is extended by",
            r"Assuming unrestricted shared filesystem",
            r"SNAKEMAKE$|={9}$|host: ",
            r"Building DAG of jobs",
            r"Using shell: ",
            r"Provided (cores|remote nodes|resources): ",
            r"Rules claiming more threads",
            r"(Group jobs|Conda environments|Singularity containers): (inactive|ignored)",
            _TABLE,
            # For each job
            re.escape(_JOBS_BEGIN),
            r"Execute \d+ jobs",
            rf"{_TIME} Group job ",
            r"(local)?(rule|checkpoint) \S+:$",
            r"Job \d+: |Reason: ",
            r"Finished jobid: ",
            r"\d+ of \d+ steps ",
            r"(Touching|Write-protecting) output file |Removing temporary output ",
            # On a cluster
            r"SLURM run ID: |Cleaning up SLURM log files",
            r"Job \S+ has been submitted with |Submitted (group |array )?job ",
            r"Job rate limit reached|Waiting at most \d+ seconds for missing files",
            # After the jobs
            r"Shutting down, ",
            r"Complete log\(s\): ",
            r"Elapsed time: ",
        ]
    )
)


class Transcript:
    """Takes Snakemake's lines in order, and reports the jobs in them to a `Progress`."""

    def __init__(self, progress: Progress) -> None:
        self.runs_jobs = False
        self._progress = progress
        self._heading = ""  # the first line of the current message
        self._is_routine = False
        self._rule = ""
        self._previous = ""
        self._fences: list[str] = []  # the lines that will close the logs being quoted
        self._warned: set[str] = set()

    def read_stderr(self, line: str) -> list[str]:
        """What to show of a line of Snakemake's messages."""
        if self._is_quoted(line):
            return [line]
        if line.startswith(_FOR_THE_USER):
            return self._once(line)
        if re.fullmatch(_TIME, line):
            self._is_routine = False  # A failed group has no other heading.
            return []
        in_table = self._heading == _TABLE and self._previous != ""
        is_heading = line[:1].strip() or line.startswith("    Error in rule ")  # as within a group
        if is_heading and not in_table:
            self._heading = line
            self._is_routine = bool(_ROUTINE.match(line))
        # Jobs write to the same stream, so a warning can land before the end of Snakemake's line.
        message, mark, warning = line.partition(_WARNING)
        self._follow(message)
        self._previous = line
        if self._is_routine:
            return self._once(mark + warning) if mark else []
        return [line]

    def read_stdout(self, line: str) -> list[str]:
        """What to show of a line that a job or the Snakefile printed."""
        return self._once(line) if line.startswith(_FOR_THE_USER) else []

    def _once(self, line: str) -> list[str]:
        is_new = line not in self._warned
        self._warned.add(line)
        return [line] if is_new else []

    def _is_quoted(self, line: str) -> bool:
        """Whether the line is in a failed job's log. On a cluster, that holds another Snakemake's lines."""
        if self._previous.lstrip().startswith("Logfile ") and set(line.strip()) == {"="}:
            self._fences.append(line)
        elif not self._fences:
            return False
        elif line == self._fences[-1]:
            self._fences.pop()
        self._previous = line
        return True

    def _follow(self, line: str) -> None:
        if line == _JOBS_BEGIN:
            self.runs_jobs = True
        elif self._heading == _TABLE:
            if (row := re.fullmatch(r"(\S+) +(\d+)", line)) and row[1] != "total":
                self._progress.expect(row[1], int(row[2]))
        elif rule := re.fullmatch(r" *(?:local)?(?:rule|checkpoint) (\S+):", line):
            self._rule = rule[1]
        elif job := re.fullmatch(r" +jobid: (\d+)", line):
            if self._is_routine:
                self._progress.start(job[1], self._rule)
            else:
                self._progress.fail(job[1])
        elif job := re.match(r"Finished jobid: (\d+)", line):
            self._progress.finish(job[1])
        elif line.startswith("Trying to restart job"):
            self._progress.retry()
