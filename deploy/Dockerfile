# From the project's root:  docker build --file deploy/Dockerfile --tag cardtable:0.2.0 .

FROM python:3.11-slim AS build
WORKDIR /source
COPY . .
RUN sh deploy/install.sh /opt/cardtable

FROM python:3.11-slim
COPY --from=build /opt/cardtable /opt/cardtable
# "::" is every address, IPv4 as well, even where IPv6 is off.
ENV PATH=/opt/cardtable/bin:$PATH \
    CARDTABLE_HOST=::
USER 10001:10001
EXPOSE 8080 50051
ENTRYPOINT ["cardtable"]
CMD ["serve"]
