"""From a folder of hand-ins to a gradebook: `folder`, `reading`, `marking`, then `gradebook`.

`marking` has `workers` replay the runs, and `goals` rules on each.
"""
