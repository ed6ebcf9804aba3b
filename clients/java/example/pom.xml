<?xml version="1.0" encoding="UTF-8"?>
<project xmlns="http://maven.apache.org/POM/4.0.0"
         xmlns:xsi="http://www.w3.org/2001/XMLSchema-instance"
         xsi:schemaLocation="http://maven.apache.org/POM/4.0.0 https://maven.apache.org/xsd/maven-4.0.0.xsd">
  <modelVersion>4.0.0</modelVersion>

  <parent>
    <groupId>com.cardtable</groupId>
    <artifactId>cardtable-client-parent</artifactId>
    <version>0.2.0</version>
  </parent>
  <artifactId>cardtable-example</artifactId>
  <description>Plays a match against three bots</description>

  <dependencies>
    <dependency>
      <groupId>com.cardtable</groupId>
      <artifactId>cardtable-client</artifactId>
      <version>${project.version}</version>
    </dependency>
    <dependency>
      <groupId>io.grpc</groupId>
      <artifactId>grpc-netty-shaded</artifactId>
      <version>${grpc.version}</version>
      <scope>runtime</scope>
    </dependency>
  </dependencies>

  <build>
    <plugins>
      <plugin>
        <groupId>org.codehaus.mojo</groupId>
        <artifactId>exec-maven-plugin</artifactId>
        <version>3.5.0</version>
        <configuration>
          <executable>${java.home}/bin/java</executable>
          <arguments>
            <argument>-classpath</argument>
            <classpath/>
            <argument>com.cardtable.example.PlayMatch</argument>
          </arguments>
        </configuration>
      </plugin>
    </plugins>
  </build>
</project>
