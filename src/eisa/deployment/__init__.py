"""Level 2: the components that fit a program to a place, and the deployment that fixes them all."""

from eisa.deployment.composition import compose
from eisa.deployment.deployment import Deployment, load_deployment
from eisa.deployment.integration import Integration, load_integration
from eisa.deployment.policy import DEFAULT_POLICY, ExecutionPolicy, load_policy

__all__ = [
    "DEFAULT_POLICY",
    "Deployment",
    "ExecutionPolicy",
    "Integration",
    "compose",
    "load_deployment",
    "load_integration",
    "load_policy",
]
