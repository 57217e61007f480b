"""Runs the migrations on the connection that `crosstrace.store.database` hands over."""

from alembic import context

from crosstrace.store.schema import metadata

context.configure(
    connection=context.config.attributes["connection"],
    target_metadata=metadata,
    render_as_batch=True,
)
context.run_migrations()
