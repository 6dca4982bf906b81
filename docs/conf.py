"""Sphinx settings. The build needs the `docs` extra and no network."""

from importlib import metadata

project = html_title = "sklearn-compdist"
release = metadata.version(project)

extensions = ["myst_parser", "numpydoc", "sphinx.ext.autodoc", "sphinx.ext.autosummary"]
exclude_patterns = ["_build", "_templates"]
templates_path = ["_templates"]

myst_heading_anchors = 4
# Docstrings quote option values, which readers copy.
smartquotes = False

# In a docstring, `name` links to that object if there is one, and is plain code otherwise.
default_role = "py:obj"
autodoc_typehints = "none"
# The API pages list whatever the modules export.
autosummary_ignore_module_all = False
numpydoc_show_class_members = False

html_theme = "furo"
html_show_copyright = False
html_show_sourcelink = False
