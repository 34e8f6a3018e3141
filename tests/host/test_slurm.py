"""The Slurm launcher, against stand-ins for Slurm's commands that run each task on this machine."""

import os
import signal
import sys

import pytest

pytest.importorskip("submitit")
pytestmark = pytest.mark.skipif(os.name != "posix", reason="the stand-ins are shell scripts")

COMMANDS = {
    "sbatch": """
        cp "$1" submitted.sh
        last=$(sed -n 's/^#SBATCH --array=0-\\([0-9]*\\).*/\\1/p' "$1")
        for task in $(seq 0 "$last"); do
            echo "7_$task|PENDING|node" >> states
        done
        (for task in $(seq 0 "$last"); do
            while [ -e hold ]; do sleep 0.1; done
            [ -e cancelled ] && break
            SLURM_ARRAY_JOB_ID=7 SLURM_ARRAY_TASK_ID=$task SLURM_JOB_ID=$((100 + task)) \\
                bash "$1" && state=COMPLETED || state=FAILED
            sed -i.old "s/^7_$task|PENDING/7_$task|$state/" states
        done) > /dev/null 2>&1 &
        echo Submitted batch job 7
    """,
    "srun": f'while [ "$1" != "{sys.executable}" ]; do shift; done; exec "$@"',
    "sacct": 'echo "JobID|State|NodeList"; cat states',
    "scancel": 'echo "$@" > cancelled; rm hold',
}
SWEEP = ["dataset=blobs", "metrics=spread", "hydra/launcher=submitit_slurm"]


@pytest.fixture
def cluster(lab):
    (folder := lab.site / "bin").mkdir()
    for name, script in COMMANDS.items():
        (folder / name).write_text(f"#!/bin/bash\n{script}\n")
        (folder / name).chmod(0o755)
    lab.env["PATH"] = f"{folder}{os.pathsep}{lab.env['PATH']}"
    return lab


def test_a_killed_job_costs_only_its_own_runs_and_jobs_ask_for_what_a_fit_needs(cluster):
    done = cluster.run("method=parricide,columns", *SWEEP, "threads=2", "memory_gb=3", status=1)
    assert "The job for parricide on blobs, seed 0 ended early" in done.stderr
    assert set(cluster.results().method) == {"columns"}
    script = (cluster.cwd / "submitted.sh").read_text()
    assert "--cpus-per-task=2" in script
    assert "--mem=5GB" in script


def test_an_interruption_cancels_the_queue_and_says_so(cluster):
    (cluster.cwd / "hold").touch()
    process = cluster.start("method=columns,projection", *SWEEP)
    cluster.wait_for(lambda: len(list(cluster.cwd.rglob("7_*_submitted.pkl"))) == 2)
    process.send_signal(signal.SIGINT)
    assert "Cancelled Slurm job 7." in process.communicate()[1]
    assert process.returncode == 130
    assert (cluster.cwd / "cancelled").read_text().split() == ["7"]
