"""The focus method against each of the others. It opens the findings of a study that names one."""
