"""What a run needs of the machine."""

import click
import pytest

from tests.chaos.faults.replicas import faketime_library
from tests.chaos.network.isolation import require_namespaces
from tests.support.processes import require_program


def require_programs_for(plans):
    try:
        require_program("haproxy")
        faketime_library()
        if any(plan.has_network for plan in plans):
            require_namespaces()
    except pytest.skip.Exception as missing:
        raise click.ClickException(f"The fault suite {missing}") from None
