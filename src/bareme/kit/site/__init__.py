"""The students' site: a kit as static pages, checked by Python running in the browser."""
