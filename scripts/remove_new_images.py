"""Run a command, and then remove the images of envgen's that it made."""

import subprocess
import sys

import docker


def tags(client: docker.DockerClient) -> set[str]:
    images = client.api.images(filters={"label": "dev.envgen.image"})
    return {tag for image in images for tag in image["RepoTags"] or () if "<none>" not in tag}


def main() -> int:
    client = docker.from_env()
    before = tags(client)
    try:
        return subprocess.run(sys.argv[1:]).returncode
    finally:
        for tag in sorted(tags(client) - before):
            try:
                client.api.remove_image(tag)
            except docker.errors.APIError as error:  # a container of another run has it
                print(f"{tag} stays: {error.explanation}", file=sys.stderr)


if __name__ == "__main__":
    sys.exit(main())
