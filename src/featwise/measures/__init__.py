"""Characteristics of a data set (meta-features), on which the knowledge base's rules depend.

``profile.measure`` takes a bounded ``sample`` and collects each family's measures. ``vocabulary`` names them all.
"""
