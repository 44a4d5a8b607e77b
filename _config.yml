title: Bayesian Linear Regression
author: the bayeslr authors
copyright: "2027"
only_build_toc_files: true
exclude_patterns: [".*", "**/.*", _build, build, bayeslr, benchmarks, labs, node_modules, slides, tests, tools]

execute:
  execute_notebooks: auto # for notebooks written in MyST Markdown
  exclude_patterns: ["*.ipynb"] # tools/execution.py runs these, with a cache that watches bayeslr/

parse:
  myst_enable_extensions: [colon_fence, dollarmath]

html:
  home_page_in_navbar: true
  extra_footer: Text and figures under CC BY 4.0; code under the MIT licence.

sphinx:
  extra_extensions: [sphinx-mathjax-offline, sphinx.ext.autodoc, sphinx.ext.napoleon]
  local_extensions:
    tools.sphinx.book: .
    tools.sphinx.landing: .
    tools.sphinx.own_pages: .
    tools.sphinx.prml_index: .
    tools.sphinx.references: .
    tools.sphinx.search: .
    tools.sphinx.selection: .
    tools.slides.extension: .
  config:
    language: en
    html_context: {default_mode: auto}
    html_use_index: false
    html_domain_indices: false
    html_static_path: [tools/sphinx/static, tools/slides/static]
    templates_path: [tools/sphinx/templates]
    mathjax3_config: {options: {menuOptions: {settings: {inTabOrder: false}}}}
    myst_heading_anchors: 3
    nb_ipywidgets_js: {}
    nb_merge_streams: true
    nb_code_prompt_show: Show the code
    nb_code_prompt_hide: Hide the code
    default_role: code
    autodoc_member_order: bysource
    autodoc_typehints: none
    napoleon_custom_sections: [[Attributes, params_style]]
    strip_signature_backslash: true
    napoleon_use_rtype: false
