"""From a folder of hand-ins to a gradebook: `folder`, `reading`, `marking`, then `gradebook`."""
