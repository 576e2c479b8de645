"""A GitHub Actions workflow."""

from envgen.export.pipeline import Pipeline


def workflow(pipeline: Pipeline, runner: str) -> str:
    lock = pipeline.lock.replace("'", "''")
    return pipeline.render(
        "github.yml.j2",
        _literal,
        runner=runner,
        lock_hash=f"${{{{ hashFiles('{lock}') }}}}",
    )


def _literal(text: str) -> str:
    return text.replace("${{", "${{ '${{' }}")
