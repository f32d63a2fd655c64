import graphlib

import grimp


def test_no_two_files_import_each_other():
    """import-linter compares siblings, so it misses a cycle through a package's `__init__`."""
    graph = grimp.build_graph("termweight", cache_dir=None)
    imports = {module: graph.find_modules_directly_imported_by(module) for module in graph.modules}
    assert len(list(graphlib.TopologicalSorter(imports).static_order())) > 100
