"""Everything around emcore that the app needs: tables, recipes, figures, player and widgets."""
