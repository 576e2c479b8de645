"""A GitLab pipeline."""

from envgen.export.pipeline import Pipeline


def pipeline_file(pipeline: Pipeline) -> str:
    return pipeline.render("gitlab.yml.j2")
