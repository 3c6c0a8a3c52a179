<?xml version="1.0" encoding="UTF-8"?>
<!-- Compiles the example against the Android 8.0 API, with no SDK. It makes no APK: see docs/android.md. -->
<project xmlns="http://maven.apache.org/POM/4.0.0">
  <modelVersion>4.0.0</modelVersion>
  <groupId>example.coatcheck</groupId>
  <artifactId>android-example</artifactId>
  <version>0.1.0</version>

  <properties>
    <project.build.sourceEncoding>UTF-8</project.build.sourceEncoding>
    <maven.compiler.release>11</maven.compiler.release>
  </properties>

  <dependencies>
    <dependency>
      <groupId>org.robolectric</groupId>
      <artifactId>android-all</artifactId>
      <version>8.0.0_r4-robolectric-r1</version>
      <scope>provided</scope>
    </dependency>
  </dependencies>

  <build>
    <directory>../../build-android</directory>
    <sourceDirectory>app/src/main/java</sourceDirectory>
    <plugins>
      <plugin>
        <artifactId>maven-compiler-plugin</artifactId>
        <version>3.13.0</version>
        <configuration>
          <failOnWarning>true</failOnWarning>
          <compilerArgs>
            <arg>-Xlint:all,-classfile</arg>
          </compilerArgs>
        </configuration>
      </plugin>
    </plugins>
  </build>
</project>
