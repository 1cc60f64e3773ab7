"""The components that fit a program to a place: execution policies and integrations."""

from eisa.deployment.integration import Integration, load_integration
from eisa.deployment.policy import DEFAULT_POLICY, ExecutionPolicy, load_policy

__all__ = ["DEFAULT_POLICY", "ExecutionPolicy", "Integration", "load_integration", "load_policy"]
