"""What the commands do: each module joins the parts for one job."""
