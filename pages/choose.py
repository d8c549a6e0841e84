"""The choose page."""

from emview.widgets import navigation
from emview.widgets.session import FIT

navigation.begin(FIT)
