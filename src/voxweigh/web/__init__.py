"""The workbench's HTTP shell and its page. What they do is in `workflows.workbench`."""
