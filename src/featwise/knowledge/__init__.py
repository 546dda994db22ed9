"""What past experiments say about a new table.

A fact is one recipe's cross-validated result on a table that is known only by its profile. ``forecast`` regresses the
facts on the profiles. A ``Rule`` says that one recipe beats another under some conditions; ``induce`` finds rules, and
``validate`` counts their wins on other tables. ``base`` joins the shipped knowledge with the user's ``store``.
"""
